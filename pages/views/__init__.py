"""One module or folder for each page. None imports another; what they share is in common/."""
