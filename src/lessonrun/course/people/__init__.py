"""Who is who: a learner, the names that can mean them, and the same person on a later roster."""
