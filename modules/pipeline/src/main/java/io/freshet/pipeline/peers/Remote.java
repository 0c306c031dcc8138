package io.freshet.pipeline.peers;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.json.Json;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the calls of an interface into lines of JSON, and back. No two of its methods share a name.
 */
final class Remote {
  private record Request(String method, List<String> arguments) {}

  private record Fault(ErrorCode code, String message, String fix, boolean retriable) {}

  private record Response(@Nullable String value, @Nullable Fault fault) {}

  /** Carries a request to whoever serves it, and returns the response. */
  interface Carrier {
    String carry(String request) throws InterruptedException;
  }

  private Remote() {}

  /** An object whose calls go to the local one if there is one at the time, and else afar. */
  static <T> T either(Class<T> desk, Supplier<Optional<T>> local, Carrier carrier) {
    InvocationHandler handler =
        (proxy, method, given) -> {
          Object[] arguments = given == null ? new Object[0] : given;
          Optional<T> here = local.get();
          return here.isPresent()
              ? invoke(here.get(), method, arguments)
              : call(carrier, method, arguments);
        };
    return desk.cast(Proxy.newProxyInstance(desk.getClassLoader(), new Class<?>[] {desk}, handler));
  }

  /** Carries out a request, and returns the response. */
  static <T> String serve(Class<T> desk, T local, String text) {
    try {
      Request request = Json.read(text, Request.class);
      Method method =
          Stream.of(desk.getMethods())
              .filter(
                  known ->
                      known.getName().equals(request.method())
                          && known.getParameterCount() == request.arguments().size())
              .findAny()
              .orElseThrow(
                  () ->
                      new FreshetException(
                          ErrorCode.FORMAT_UNKNOWN,
                          "another process made a call that this release does not know",
                          "Run one release in all processes of a pipeline."));
      Object[] arguments = new Object[request.arguments().size()];
      Arrays.setAll(
          arguments,
          i -> Json.read(request.arguments().get(i), method.getGenericParameterTypes()[i]));
      Object value = invoke(local, method, arguments);
      return Json.write(new Response(value == null ? null : Json.write(value), null));
    } catch (FreshetException fault) {
      return failure(
          new Fault(
              fault.code(), fault.getMessage(), fault.fix(), fault instanceof RetriableException));
    } catch (InterruptedException | RuntimeException fault) {
      return failure(
          new Fault(
              ErrorCode.INTERNAL,
              "another process met a fault of its own: " + fault,
              "Report it as a bug.",
              true));
    }
  }

  private static String failure(Fault fault) {
    return Json.write(new Response(null, fault));
  }

  private static @Nullable Object call(Carrier carrier, Method method, Object[] arguments)
      throws InterruptedException {
    Response response =
        Json.read(
            carrier.carry(
                Json.write(
                    new Request(method.getName(), Stream.of(arguments).map(Json::write).toList()))),
            Response.class);
    Fault fault = response.fault();
    if (fault != null) {
      throw fault.retriable()
          ? new RetriableException(fault.code(), fault.message(), fault.fix(), null)
          : new FreshetException(fault.code(), fault.message(), fault.fix());
    }
    return response.value() == null
        ? null
        : Json.read(response.value(), method.getGenericReturnType());
  }

  private static @Nullable Object invoke(Object local, Method method, Object[] arguments)
      throws InterruptedException {
    try {
      return method.invoke(local, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof InterruptedException interrupted) {
        throw interrupted;
      }
      throw e.getCause() instanceof RuntimeException fault
          ? fault
          : new IllegalStateException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
