package org.offload4j.testbackend;

import org.offload4j.spi.BackendActivator;
import org.osgi.framework.BundleContext;

/** Starts and stops the test backend. */
public final class TestActivator extends BackendActivator<TestPlugin> {
    public TestActivator() {
        super(TestPlugin.class);
    }

    @Override
    protected TestPlugin createPlugin(BundleContext context) {
        return new TestPlugin(context.getBundle().getVersion().toString());
    }
}
