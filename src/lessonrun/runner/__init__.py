"""Execute lessons on real kernels, through nbclient."""
