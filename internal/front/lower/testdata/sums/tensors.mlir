// A sum, a maximum and a sum of products in one op, and sums in other forms.
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#rows = {indexing_maps = [#all, #row, #row, #row], iterator_types = ["parallel", "reduction"]}
func.func private @add(%x: ELEM, %y: ELEM) -> ELEM {
  %sum = arith.addf %x, %y : ELEM
  return %sum : ELEM
}
func.func @main(%x: tensor<?x64xELEM>, %z: tensor<?xELEM>)
    -> (tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>) {
  %zero = arith.constant 0.0 : ELEM
  %one = arith.constant 1.0 : ELEM
  %named = linalg.reduce { arith.addf } ins(%x : tensor<?x64xELEM>) outs(%z : tensor<?xELEM>) dimensions = [1]
  %a:3 = linalg.generic #rows ins(%x : tensor<?x64xELEM>) outs(%z, %z, %z : tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>) {
  ^bb0(%v: ELEM, %p: ELEM, %q: ELEM, %r: ELEM):
    %sum = func.call @add(%v, %p) : (ELEM, ELEM) -> ELEM
    %max = arith.maximumf %q, %v : ELEM
    %fma = math.fma %v, %one, %r : ELEM
    linalg.yield %sum, %max, %fma : ELEM, ELEM, ELEM
  } -> (tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>)
  %b:3 = linalg.generic #rows ins(%x : tensor<?x64xELEM>) outs(%z, %z, %z : tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>) {
  ^bb0(%v: ELEM, %p: ELEM, %q: ELEM, %r: ELEM):
    %positive = arith.cmpf ogt, %v, %zero : ELEM
    %negated = arith.negf %v : ELEM
    %less = arith.subf %p, %negated : ELEM
    %masked = arith.select %positive, %less, %p : ELEM
    %branched = scf.if %positive -> ELEM {
      %more = arith.addf %q, %v : ELEM
      scf.yield %more : ELEM
    } else {
      scf.yield %q : ELEM
    }
    // This is no sum, so each step rounds.
    %next = arith.addf %r, %v : ELEM
    %clamped = arith.maximumf %next, %zero : ELEM
    linalg.yield %masked, %branched, %clamped : ELEM, ELEM, ELEM
  } -> (tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>)
  return %named, %a#0, %a#1, %a#2, %b#0, %b#1, %b#2
    : tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>, tensor<?xELEM>
}
