"""The vocabulary: plain, frozen values that every other layer shares."""
