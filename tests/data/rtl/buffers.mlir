// Both written kinds, short and long, with initial tokens and without data.
handshake.func @top(%a: i70, %go: none) -> (i70, none) attributes {resNames = ["x", "done"]} {
  %1 = buffer [3] seq %a {initValues = [1, -2, 3]} : i70
  %2 = buffer [1] fifo %1 : i70
  %3 = buffer [5] fifo %2 : i70
  %4 = buffer [2] seq %3 : i70
  %5 = buffer [2] seq %go {initValues = [0, 0]} : none
  %6 = buffer [3] fifo %5 : none
  return %4, %6 : i70, none
}
