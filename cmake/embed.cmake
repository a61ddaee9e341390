# Run as a script: writes the files in PATHS to OUTPUT as C arrays, listed under NAMES.

set(arrays "")
set(rows "")
set(count 0)
foreach(name path IN ZIP_LISTS NAMES PATHS)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char file${count}[] = { ${bytes}0 };\n")
  string(APPEND rows
         "    { \"${name}\", { (const char *)file${count}, sizeof file${count} - 1 } },\n")
  math(EXPR count "${count} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.h\"\n${arrays}"
     "const struct embedded_file embedded_files[] = {\n${rows}    { 0 },\n};\n")
