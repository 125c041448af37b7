"""What a sample of a sheet shows about its header and layout."""
