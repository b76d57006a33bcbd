"""Hydra groups: method, dataset, evaluator, protocol, budget and exhibit."""
