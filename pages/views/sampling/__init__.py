"""What the pages that draw random samples share."""
