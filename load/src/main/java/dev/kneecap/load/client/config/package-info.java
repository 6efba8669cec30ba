/** What the user says about a server and how to talk to it. */
@NullMarked
package dev.kneecap.load.client.config;

import org.jspecify.annotations.NullMarked;
