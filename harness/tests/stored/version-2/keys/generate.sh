echo "${1#--seed=} $2"
