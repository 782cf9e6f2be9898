// Does through the C++ library what `regraft run MODEL -o OUT` does, for wide.py.

#include <iostream>
#include <regraft/optimizer.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw regraft::Error("usage: regraft_embedded MODEL OUT");
  regraft::Model model = regraft::Model::read(argv[1]);
  regraft::Optimizer(model).run(model);
  model.write(argv[2]);
  return 0;
} catch (const regraft::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
