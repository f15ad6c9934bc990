"""The teaching material, as data: the glossary, the examples, the exercises and the lessons."""
