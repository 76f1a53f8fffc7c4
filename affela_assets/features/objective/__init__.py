"""pflacco's feature groups that evaluate the objective at points of their own.

Each draws from a `RandomState` in pflacco's order, so that a seed gives both the same points.
"""
