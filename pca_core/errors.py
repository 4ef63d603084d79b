"""The one exception that means "the input is at fault, not the program"."""


class InputError(ValueError):
    """Bad input. The message names the cause and the place, and is fit to show to a user."""
