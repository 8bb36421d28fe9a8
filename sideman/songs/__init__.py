"""The song document, and the loop of hearing it, changing it and hearing it again.

A `Song` is a frozen value and every edit is a pure function from one song to the next. Bars and
sections are indexed from 0 here; people count them from 1, and `places` translates.
"""
