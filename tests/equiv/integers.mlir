// different: arith.remsi %x, %c8 => arith.andi %x, %c7
// different: arith.remsi => arith.remui
// same, exhaustive: arith.remsi %x, %c8 => arith.remsi %x, %minus8
func.func @remainder(%x: i8) -> i8 {
  %c7 = arith.constant 7 : i8
  %c8 = arith.constant 8 : i8
  %minus8 = arith.constant -8 : i8
  %r = arith.remsi %x, %c8 : i8
  return %r : i8
}
// -----
// different, 2147483647: return %wraps => return %true
// same: return %wraps, %promised => return %wraps, %true
// different, poison: return %wraps => return %promised
func.func @successor_is_greater(%x: i32) -> (i1, i1) {
  %true = arith.constant true
  %one = arith.constant 1 : i32
  %a = arith.addi %x, %one : i32
  %b = arith.addi %x, %one overflow<nsw> : i32
  %wraps = arith.cmpi sgt, %a, %x : i32
  %promised = arith.cmpi sgt, %b, %x : i32
  return %wraps, %promised : i1, i1
}
// -----
// different: return %r => return %x
// different, poison: %x, %y : i128 => %x, %y overflow<nuw> : i128
// same: arith.muli %x, %y => arith.muli %y, %x
func.func @wide(%x: i128, %y: i128) -> i128 {
  %p = arith.muli %x, %y : i128
  %r = arith.divui %p, %y : i128
  return %r : i128
}
// -----
// different, division by zero: // hoisted => %h = arith.divui %x, %y : i32
// same: scf.yield %y => scf.yield %zero
func.func @guarded(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %safe = arith.cmpi ne, %y, %zero : i32
  // hoisted
  %r = scf.if %safe -> i32 {
    %q = arith.divui %x, %y : i32
    scf.yield %q : i32
  } else {
    scf.yield %y : i32
  }
  return %r : i32
}
// -----
// different, 123457: 123456 => 123457
func.func @rare_constant(%x: i64) -> i1 {
  %c = arith.constant 123456 : i64
  %r = arith.cmpi sle, %x, %c : i64
  return %r : i1
}
// -----
// different: return %r => return %once
// same: arith.addi %sum, %x => arith.addi %x, %sum
// undecided, far longer: // forever => scf.while : () -> () { scf.condition(%true) } do { scf.yield }
func.func @trips(%x: i32, %from: index, %to: index) -> i32 {
  %true = arith.constant true
  %one = arith.constant 1 : index
  %once = arith.addi %x, %x : i32
  %r = scf.for %i = %from to %to step %one iter_args(%sum = %x) -> i32 {
    %next = arith.addi %sum, %x : i32
    scf.yield %next : i32
  }
  // forever
  return %r : i32
}
// -----
// different: ^join(%a : i16), ^join(%b : i16) => ^join(%b : i16), ^join(%a : i16)
// same: arith.cmpi slt => arith.cmpi sle
// different, signatures: %b: i16) => %b: i16, %c: i16)
func.func @branches(%a: i16, %b: i16) -> i16 {
  %less = arith.cmpi slt, %a, %b : i16
  cf.cond_br %less, ^join(%a : i16), ^join(%b : i16)
^join(%r: i16):
  return %r : i16
}
// -----
// undecided, division by zero: %x, %zero => %zero, %zero
func.func @always_undefined(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %r = arith.divsi %x, %zero : i32
  return %r : i32
}
// -----
// undecided, no defined result: %x, %far => %far, %far
func.func @always_poison(%x: i32) -> i32 {
  %far = arith.constant 32 : i32
  %r = arith.shli %x, %far : i32
  return %r : i32
}
// -----
// undecided, cannot run my.effect: %x: i32 => %x : i32
func.func @undeclared(%x: i32) -> i32 {
  "my.effect"(%x) : (i32) -> ()
  return %x : i32
}
// -----
// different: arith.addi %sum, %i => arith.subi %sum, %i
// same, not reached: %rare = arith.cmpi eq, %x, %zero => %rare = arith.cmpi eq, %zero, %x
func.func @a_long_loop_on_a_rare_path(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %many = arith.constant 10000 : i32
  %rare = arith.cmpi eq, %x, %zero : i32
  %trips = arith.select %rare, %many, %zero : i32
  %r = scf.for %i = %zero to %trips step %one iter_args(%sum = %x) -> i32 : i32 {
    %next = arith.addi %sum, %i : i32
    scf.yield %next : i32
  }
  scf.for %i = %one to %zero step %one : i32 {}
  return %r : i32
}
// -----
// different, result 0: arith.cmpi ult, %n, %ten => arith.cmpi ne, %n, %ten && arith.addi %n, %one => arith.subi %n, %two
func.func @a_difference_beside_an_endless_loop(%x: i64) -> i64 {
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %ten = arith.constant 10 : i64
  %r = scf.while (%n = %x) : (i64) -> i64 {
    %more = arith.cmpi ult, %n, %ten : i64
    scf.condition(%more) %n : i64
  } do {
  ^bb0(%n: i64):
    %next = arith.addi %n, %one : i64
    scf.yield %next : i64
  }
  return %r : i64
}
// -----
// same: return %aligned => return %assumed
// different: return %aligned => return %c8
// different: udiv = 8 => udiv = 16
func.func @assumed_multiple(%x: index) -> index {
  %c8 = arith.constant 8 : index
  %assumed = util.assume.int %x<umax = 64, udiv = 8> : index
  %hinted = iree_codegen.index_hint %assumed("any") : index
  %aligned = util.align %hinted, %c8 : index
  return %aligned : index
}
// -----
// same: return %clamped => return %id
// different: arith.constant 3 => arith.constant 2
func.func @bounded_workgroup_id() -> index {
  %last = arith.constant 3 : index
  %id = hal.interface.workgroup.id[0] upper_bound 4 : index
  %clamped = arith.minui %id, %last : index
  return %clamped : index
}
// -----
// different: arith.constant 7 => arith.constant 15
func.func @few_inputs_meet_many_choices_of_an_opaque_op(%flag: i1) -> i1 {
  %zero = arith.constant 0 : index
  %low = arith.constant 7 : index
  %lane = gpu.lane_id
  %kept = arith.andi %lane, %low : index
  %is_first = arith.cmpi eq, %kept, %zero : index
  %both = arith.andi %is_first, %flag : i1
  return %both : i1
}
