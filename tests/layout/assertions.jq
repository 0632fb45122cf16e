# Turns typelayout's JSON for one target into C that holds only if a compiler agrees.
#
# Sizes, alignments and offsets become _Static_asserts. C cannot ask where a bit-field is, so each is
# set to all ones in section .actual, and the bytes that this should give go in section .predicted.

def claim($expression; $value): "_Static_assert(\($expression) == \($value), \($expression | tojson));";

# The byte, counted from the field's offset, and the mask of each byte that a bit-field touches.
def masks:
  [range(.bit_offset; .bit_offset + .bit_width)]
  | group_by(. / 8 | floor)[]
  | [(.[0] / 8 | floor), (map(pow(2; if $endian == "big" then 7 - . % 8 else . % 8 end)) | add)];

# A type named after its variable may be local to a function, and each compiler spells atomic_flag and
# the fields of max_align_t its own way.
.types |= map(select(.name | startswith("typeof(") or . == "struct atomic_flag" | not)
  | select(.name == "max_align_t").fields = [])
| ([.types[] | .name as $type | .fields[] | select(.bit_width) | . + {$type}] | to_entries) as $bits
| ([.types[].fields[].name] | unique[] | "#undef \(.)"),
  (.types[] | .name as $type
    | claim("sizeof(\($type))"; .size),
      claim("__builtin_offsetof(struct { char c; \($type) t; }, t)"; .align),
      (.fields[] | select(.bit_width | not)
        | claim("__builtin_offsetof(\($type), \(.name))"; .offset),
          (select(.size > 0) | claim("sizeof((\($type) *)0)->\(.name)"; .size)))),
  "struct probes { char first;", ($bits[] | "\(.value.type) p\(.key);"), "char last; };",
  "__attribute__((section(\".actual\"))) struct probes actual = { 0,",
  ($bits[] | ".p\(.key).\(.value.name) = -1,"), "};",
  "__attribute__((section(\".predicted\"))) unsigned char predicted[sizeof actual] = { 0,",
  ($bits[] | .key as $key | .value | .offset as $offset | masks
    | "[__builtin_offsetof(struct probes, p\($key)) + \($offset + .[0])] = \(.[1]),"), "};"
