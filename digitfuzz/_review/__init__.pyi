from ._review import Review as Review
