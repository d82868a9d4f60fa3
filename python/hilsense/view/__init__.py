"""Shows a run, a recording or a rate file in Rerun. It needs the extra `hilsense[view]`."""
