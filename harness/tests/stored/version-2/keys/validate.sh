[ "$1" = strictly ]
