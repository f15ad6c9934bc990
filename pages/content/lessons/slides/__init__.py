"""The lectures' steps, by topic. A step's texts must fit beside its chart on one slide: about 400 characters in all."""
