"""What Trade-off, Tolerance and Compare share."""
