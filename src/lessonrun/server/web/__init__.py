"""The class server's routes and pages, and who may use each."""
