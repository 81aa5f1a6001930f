"""The pretrained models that the `semantic` scorer runs on this machine."""
