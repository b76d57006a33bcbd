name: lasso_cv
label: LASSO
_target_: featsift.baselines.LassoCV
_search_:
  depth: tag(log, interval(0.001, 0.1))
