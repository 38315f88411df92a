"""Demos join an algorithm to its pictures. `demo.py` is the contract; `catalog.py` lists them."""
