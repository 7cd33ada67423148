cat "$1"
read -r got
[ "$got" = 3 ]
