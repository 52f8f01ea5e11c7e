"""Experiments: plan a grid of cells, fit what is missing or stale, store it, and choose the best models.

scikit-learn and XGBoost are imported only once there is something to fit.
"""
