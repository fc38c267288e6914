// `@scale` has no body, so it is a module that the user supplies: scale.sv.
func.func private @scale(i16, i16) -> i16 attributes {shakedown.latency = 3}

func.func @gain(%samples: memref<32xi16>, %scaled: memref<32xi16>, %factor: i16) {
  affine.for %i = 0 to 32 {
    %x = affine.load %samples[%i] : memref<32xi16>
    %y = func.call @scale(%x, %factor) : (i16, i16) -> i16
    affine.store %y, %scaled[%i] : memref<32xi16>
  }
  return
}
