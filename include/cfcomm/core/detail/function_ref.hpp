#pragma once

#include <utility>

namespace cfcomm::detail {

template <class Signature>
class FunctionRef;

/// A non-owning reference to a callable, like C++26's `std::function_ref`. Unlike `std::function` it never
/// allocates, and instantiates one function per callable.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
  FunctionRef(const Callable& callable) : callable_(&callable), call_(&call<Callable>) {}

  Result operator()(Arguments... arguments) const {
    return call_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  template <class Callable>
  static Result call(const void* callable, Arguments... arguments) {
    return (*static_cast<const Callable*>(callable))(std::forward<Arguments>(arguments)...);
  }

  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace cfcomm::detail
