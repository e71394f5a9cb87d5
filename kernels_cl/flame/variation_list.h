// The variations of Draves and Reckase's paper "The Fractal Flame Algorithm", as files name them, each with
// its parameters and their defaults. flam3 has `secant2` in place of the paper's `secant`.
#pragma once

// clang-format off
#define VARIATIONS(X)                                                                            \
  X(linear, "") X(sinusoidal, "") X(spherical, "") X(swirl, "") X(horseshoe, "") X(polar, "")    \
  X(handkerchief, "") X(heart, "") X(disc, "") X(spiral, "") X(hyperbolic, "") X(diamond, "")    \
  X(ex, "") X(julia, "") X(bent, "") X(waves, "") X(fisheye, "") X(popcorn, "")                  \
  X(exponential, "") X(power, "") X(cosine, "") X(rings, "") X(fan, "")                          \
  X(blob, "low=0 high=1 waves=1")                                                                \
  X(pdj, "a=0 b=0 c=0 d=0")                                                                      \
  X(fan2, "x=0 y=0")                                                                             \
  X(rings2, "val=0")                                                                             \
  X(eyefish, "") X(bubble, "") X(cylinder, "")                                                   \
  X(perspective, "angle=0 dist=0")                                                               \
  X(noise, "")                                                                                   \
  X(julian, "power=1 dist=1")                                                                    \
  X(juliascope, "power=1 dist=1")                                                                \
  X(blur, "") X(gaussian_blur, "")                                                               \
  X(radial_blur, "angle=0")                                                                      \
  X(pie, "slices=6 rotation=0 thickness=0.5")                                                    \
  X(ngon, "sides=5 power=3 circle=1 corners=2")                                                  \
  X(curl, "c1=1 c2=0")                                                                           \
  X(rectangles, "x=1 y=1")                                                                       \
  X(arch, "") X(tangent, "") X(square, "") X(rays, "") X(blade, "") X(secant2, "")               \
  X(twintrian, "") X(cross, "") X(secant, "")
// clang-format on
