"""The advisory survey: an inventory, its figures and its flags."""
