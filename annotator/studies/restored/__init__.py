"""A restored study is suspended until an owner resumes it.

Its backup may have links that were since revoked, or time that was since made private.
"""
