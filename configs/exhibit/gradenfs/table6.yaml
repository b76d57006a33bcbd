# @package exhibit
defaults: [table2, _self_]
evaluator: extra_trees
