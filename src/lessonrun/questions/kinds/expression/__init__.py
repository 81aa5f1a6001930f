"""The `expression` kind: algebra, judged by what it comes to."""
