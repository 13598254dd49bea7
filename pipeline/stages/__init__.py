"""The steps of a review. pipeline/review.py puts them in order."""
