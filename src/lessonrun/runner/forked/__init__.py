"""The template process and its children. Nothing here imports a lesson, or ever sees one.

template ── supervisor ── kernel
         └─ supervisor ── kernel

The template imports libraries once, and forks a supervisor for each connection. The supervisor
forks the kernel, in a sandbox if asked, and ends everything below it when the connection closes.
"""
