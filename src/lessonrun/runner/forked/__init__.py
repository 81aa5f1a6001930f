"""The template process and its children. Nothing here imports a lesson, or ever sees its keys.

template ── supervisor ── kernel
         └─ supervisor ── opening ── supervisor ── kernel
                                  └─ supervisor ── a variant's opening ── ...

The template imports libraries once, and forks a supervisor for each connection. The supervisor
forks the kernel, in a sandbox if asked, and ends everything below it when the connection closes.
An opening runs the cells that a lesson begins with, and is then a template in its turn.
"""
