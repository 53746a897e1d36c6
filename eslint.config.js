import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

export default defineConfig(
  { ignores: ['**/dist', 'data', '.servers', '.releases'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ['src/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      'no-restricted-imports': [
        'error',
        { name: '@nestjs/common', importNames: ['forwardRef'], message: 'Imports point one way.' },
      ],
    },
  },
  // The in-process store has nothing to await, but shares its interface with the one on Redis.
  { files: ['src/lock/memory/**'], rules: { '@typescript-eslint/require-await': 'off' } },
  { files: ['src/ops/console/page/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
);
