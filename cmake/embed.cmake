# Writes OUTPUT, the source file that defines built_in_files() with the texts of FILES.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  string(APPEND entries "    {\"${file}\"sv, R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"engine/base/built_in_files.hpp\"

using namespace std::string_view_literals;

std::span<const regraft::engine::BuiltInFile> regraft::engine::built_in_files() {
  static constexpr BuiltInFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
