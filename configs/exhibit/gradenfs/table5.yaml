# @package exhibit
defaults: [table2, _self_]
evaluator: knn
