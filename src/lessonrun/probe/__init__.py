"""Code that runs inside a kernel, to observe a learner's code there.

It is never told what is expected. Values are compared outside, where an object that claims to
equal everything cannot take part.

A kernel of another Python gets these modules as source text. So they use only the standard library
of Python 3.9 and IPython, and they import each other relatively.
"""
