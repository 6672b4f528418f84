// The picture of why there is no tour. It can only be enlarged.
piece.remove();
start({});
