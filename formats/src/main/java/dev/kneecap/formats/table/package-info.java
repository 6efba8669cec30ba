/** The one reader of rows: CSV as people really save it, JSON Lines and JSON arrays. */
@NullMarked
package dev.kneecap.formats.table;

import org.jspecify.annotations.NullMarked;
