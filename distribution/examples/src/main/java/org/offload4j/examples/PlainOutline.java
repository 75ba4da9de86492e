package org.offload4j.examples;

import java.util.Arrays;

/** The filter of outline.c in plain Java, to check the device's frames against. */
final class PlainOutline {
    private PlainOutline() {}

    static int[] apply(Picture picture, int strength) {
        int[] luma = Arrays.stream(picture.pixels())
                .map(pixel -> (77 * ((pixel >> 16) & 255) + 150 * ((pixel >> 8) & 255) + 29 * (pixel & 255)) / 256)
                .toArray();
        int[] result = new int[luma.length];
        for (int y = 0; y < picture.height(); y++) {
            for (int x = 0; x < picture.width(); x++) {
                int keep = Math.max(0, 256 - edge(picture, luma, x, y) * strength / 8);
                result[y * picture.width() + x] = darken(picture.pixels()[y * picture.width() + x], keep);
            }
        }
        return result;
    }

    private static int edge(Picture picture, int[] luma, int x, int y) {
        int across = 0;
        int down = 0;
        for (int dy = -1; dy <= 1; dy++) {
            int row = Math.clamp((long) y + dy, 0, picture.height() - 1) * picture.width();
            for (int dx = -1; dx <= 1; dx++) {
                int value = luma[row + Math.clamp((long) x + dx, 0, picture.width() - 1)];
                across += dx * (2 - Math.abs(dy)) * value;
                down += dy * (2 - Math.abs(dx)) * value;
            }
        }
        return Math.abs(across) + Math.abs(down);
    }

    private static int darken(int pixel, int keep) {
        int result = pixel & 0xff000000;
        for (int shift = 0; shift < 24; shift += 8) {
            result |= (((pixel >> shift) & 255) * keep / 256) << shift;
        }
        return result;
    }
}
