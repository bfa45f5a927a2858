# shellcheck shell=bash
# Writes made-up projects of a given size into the working folder.

# Packages of ten files. Each file imports a shared one, a well-known type and its package's first.
write_schema() {
  printf 'module example.com/bench\n' >go.mod
  mkdir common
  seq -f 'p%.0f' 0 $(($1 / 10 - 1)) | xargs mkdir
  awk -v count="$1" 'BEGIN {
    header = "syntax = \"proto3\";\npackage %s;\noption go_package = \"example.com/bench/%s\";\n"
    printf header "message Meta { string name = 1; }\n", "common", "common" >"common/meta.proto"
    for (n = 1; n < count; n++) {
      package = "p" int(n / 10); file = package "/f" n ".proto"; first = n < 10 ? 1 : n - n % 10
      printf header, package, package >file
      print "import \"common/meta.proto\";\nimport \"google/protobuf/timestamp.proto\";" >file
      if (n != first) printf "import \"%s/f%d.proto\";\n", package, first >file
      printf "// An item.\nmessage Item%d {\n  common.Meta meta = 1;\n  // When it was made.\n", n >file
      printf "  google.protobuf.Timestamp created = 2;\n  map<string, string> labels = 3;\n" >file
      printf "  repeated Item%d related = 4;\n  State%d state = 5;\n}\n", first, n >file
      printf "message Query%d {\n  string name = 1;\n  optional int64 limit = 2;\n}\n", n >file
      printf "enum State%d {\n  STATE%d_UNSPECIFIED = 0;\n  STATE%d_READY = 1;\n}\n", n, n, n >file
      if (n == first) printf "service Store%d {\n  rpc Get(Query%d) returns (Item%d);\n}\n", n, n, n >file
      close(file)
    }
  }'
}

# Pairs of ten fields, each converted both ways. Ten pairs share a schema and a Go file.
write_pairs() {
  printf 'module example.com/bench\n\ngo 1.24\n' >go.mod
  mkdir api wire
  awk -v count="$1" 'BEGIN {
    for (n = 0; n < count; n++) {
      if (n % 10 == 0) {
        close(proto); close(go); proto = "api/f" n ".proto"; go = "wire/f" n ".go"
        print "syntax = \"proto3\";\npackage api;\noption go_package = \"example.com/bench/api\";" >proto
        print "package wire\n\nimport \"example.com/bench/api\"" >go
      }
      fields = members = to = from = ""
      for (f = 1; f <= 10; f++) {
        fields = fields sprintf("  int64 size%d = %d;\n", f, f)
        members = members sprintf("\tSize%d int64\n", f)
        to = to sprintf("\t\tSize%d: config.Size%d,\n", f, f)
        from = from sprintf("\t\tSize%d: message.GetSize%d(),\n", f, f)
      }
      printf "message Config%d {\n%s}\n", n, fields >proto
      printf "type Config%d struct {\n%s}\n", n, members >go
      printf "func To%d(config Config%d) *api.Config%d {\n\treturn &api.Config%d{\n%s\t}\n}\n", n, n, n, n, to >go
      printf "func From%d(message *api.Config%d) Config%d {\n\treturn Config%d{\n%s\t}\n}\n", n, n, n, n, from >go
    }
  }'
}

# write_relay PAIRS FIELDS GAPS: a program that sets each field of each pair, sends all pairs over one channel,
# and reads each field again. Besides the FIELDS that both conversions copy, each leaves out GAPS that the other has.
write_relay() {
  printf 'module example.com/bench\n\ngo 1.24\n' >go.mod
  mkdir api
  awk -v pairs="$1" -v copied="$2" -v gaps="$3" '
  # LINE once for each number from FIRST to LAST, which stands for its #.
  function each(line, first, last,    number, numbered) {
    for (number = first; number <= last; number++) { numbered = line; gsub(/#/, number, numbered); print numbered >file }
  }
  function write(text) { print text >file }
  BEGIN {
    all = copied + 2 * gaps
    file = "api/relay.proto"
    write("syntax = \"proto3\";\npackage api;\noption go_package = \"example.com/bench/api\";")
    for (n = 1; n <= pairs; n++) { write("message Job" n " {"); each("  int64 size# = #;", 1, all); write("}") }
    file = "main.go"
    write("package main\n\nimport \"example.com/bench/api\"\n\nvar events = make(chan any)")
    for (n = 1; n <= pairs; n++) {
      write("type Job" n " struct {"); each("\tSize# int64", 1, all); write("}")
      write("func to" n "(job Job" n ") *api.Job" n " {\n\treturn &api.Job" n "{")
      each("\t\tSize#: job.Size#,", 1, all - gaps); write("\t}\n}")
      write("func from" n "(m *api.Job" n ") Job" n " {\n\treturn Job" n "{")
      each("\t\tSize#: m.Size#,", 1 + gaps, all); write("\t}\n}")
      write("func send" n "() {\n\tvar job Job" n); each("\tjob.Size# = 1", 1, all); write("\tevents <- to" n "(job)\n}")
      write("func use" n "(job Job" n ") {"); each("\tprintln(job.Size#)", 1, all); write("}")
    }
    write("func main() {"); each("\tgo send#()", 1, pairs)
    write("\tfor event := range events {\n\t\tswitch m := event.(type) {")
    each("\t\tcase *api.Job#:\n\t\t\tuse#(from#(m))", 1, pairs); write("\t\t}\n\t}\n}")
  }'
}
