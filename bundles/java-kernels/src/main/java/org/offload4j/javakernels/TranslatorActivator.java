package org.offload4j.javakernels;

import org.offload4j.internal.BundleClasses;
import org.offload4j.internal.JavaTranslator;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/** Registers the translator. It needs neither the runtime nor SCR, and so outlasts a restart of either. */
public final class TranslatorActivator implements BundleActivator {
    @Override
    public void start(BundleContext context) {
        context.registerService(JavaTranslator.class, new Translator(), null);
    }

    @Override
    public void stop(BundleContext context) {
        // The runtime keeps the loops that it has been given, which must still run after a refresh.
        BundleClasses.loadAll(context.getBundle());
    }
}
