"""The part of killrate that must live in a Python test process. It runs tests and reports.

src/runners/python/server.h describes the protocol. The code must run on Python 3.8.
"""
