package org.offload4j.testbackend.control;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * Stands between the runtime and a real device, queue, program or kernel. Its state is guarded by its plugin's monitor,
 * which is never held while an interceptor or a kernel runs.
 */
abstract class Part implements InvocationHandler {
    final PluginPart plugin;
    final String target;
    final Object real;

    Part(PluginPart plugin, String target, Object real) {
        this.plugin = plugin;
        this.target = target;
        this.real = real;
    }

    /** Under the monitor. Refuses a call that comes too early or too late. */
    abstract void checkAlive(String call);

    /** Under the monitor. Checks a call that is about to reach the real object, and notes what it uses or ends. */
    void admit(String call, Object[] arguments) {}

    /** Makes the real call, and wraps or notes what that has made. */
    @Nullable
    Object passOn(Method method, Object[] arguments) throws Exception {
        Object[] unwrapped = arguments.clone();
        for (int i = 0; i < unwrapped.length; i++) {
            if (Proxy.isProxyClass(unwrapped[i].getClass())) {
                unwrapped[i] = of(unwrapped[i]).real;
            }
        }
        try {
            return method.invoke(real, unwrapped);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }

    /** Surrounds the interceptors, to see a call as the runtime does. */
    @Nullable
    Object around(Call call) throws Exception {
        return call.proceed();
    }

    @Override
    public final @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Exception {
        Object[] arguments = given == null ? new Object[0] : given;
        if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals") ? proxy == arguments[0] : method.invoke(this);
        }
        String name = nameOf(method);
        Call call = plugin.arrive(name, target, arguments, last -> {
            synchronized (plugin) {
                // Again, since an interceptor may have held the call.
                checkAlive(name);
                admit(name, arguments);
            }
            return passOn(method, arguments);
        });
        synchronized (plugin) {
            checkAlive(name);
        }
        return around(call);
    }

    /** Records a violation and throws, unless the condition holds. */
    final void require(boolean condition, String call, String problem) {
        if (!condition) {
            throw plugin.violation(call, target, problem);
        }
    }

    final <T> T as(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this));
    }

    static Part of(Object proxy) {
        return (Part) Proxy.getInvocationHandler(proxy);
    }

    static String nameOf(Method method) {
        return method.getDeclaringClass().getSimpleName() + "." + method.getName();
    }
}
