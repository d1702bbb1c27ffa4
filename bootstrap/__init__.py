"""BioSnowball: facts and biographies from text."""
