# The GradEnFS paper's: a plain random split a seed, or the provider's split where there is one.
name: gradenfs
stratify: false
use_provided: true
