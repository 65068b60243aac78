"""The errors that are meant for people."""


class InputError(Exception):
    """Something the user can put right. The message names the file or setting, the cause and the remedy.

    Commands print it without a traceback, jobs show it and do not retry, and the API answers 400.
    """
