"""The parameters that several pages share."""
