#pragma once

#include <functional>
#include <map>
#include <vector>

#include "device/device.hpp"
#include "device/gpu/product_key.hpp"

namespace clusterbench::gpu {

/// Queues a product of the type, shape and strides that it was made for, or refuses with false.
using Method = std::function<bool(const Product&)>;

/// The ways in which one kernel can make products.
struct MethodSource {
  std::string name;     ///< such as "the vendor's library"
  std::string version;  ///< on which the methods' numbers depend
  /// The most promising come first.
  std::function<std::vector<Method>(const Product&)> methods_for;
  bool may_refuse = false;
};

/// For each kind of product, the fastest method of a source. A choice lasts until the device adopts
/// another, so that a product gives the same bits every time.
class ChosenMethods {
 public:
  ChosenMethods(Device& device, MethodSource source);

  /// Times the methods on these operands, and so spoils C. It times nothing the second time.
  void find_fastest(const Product& product);

  /// Without `find_fastest`, it takes the first method that works.
  void multiply(const Product& product);

 private:
  struct Menu {
    std::vector<Method> methods;
    const int* chosen = nullptr;  ///< in the device's book
  };

  void choose(const Product& product, std::vector<Method> methods, int chosen);
  [[nodiscard]] Unsupported refusal(const Product& product) const;

  Device& device_;
  MethodSource source_;
  std::map<ProductKey, Menu> menus_;
};

}  // namespace clusterbench::gpu
